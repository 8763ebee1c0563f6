<View>
  <Text name="text" value="$text"/>
  <Choices name="label" toName="text" showInline="true">
    <!-- Naming themes adds the labels. Label Studio refuses a Choices tag with nothing in it. -->
    <View/>
  </Choices>
  <Style>.htx-highlight {background-color: #ffc40055 !important}</Style>
  <Choices name="rulemill_why_text" toName="text" perRegion="true" visibleWhen="choice-selected" whenTagName="label" whenChoiceValue="rulemill-never"><Choice value="evidence"/><Choice value="unused"/></Choices>
</View>
