<View>
  <Text name="text" value="$text"/>
  <Taxonomy name="label" toName="text" leafsOnly="true" showFullPath="true">
    <Choice value="Order">
      <Choice value="Delivery"/>
      <Choice value="Refund"/>
    </Choice>
    <Choice value="Product">
      <Choice value="Quality"/>
      <Choice value="Size"/>
    </Choice>
    <Choice value="Account"/>
  </Taxonomy>
  <Style>.htx-highlight {background-color: #ffc40055 !important}</Style>
  <Choices name="rulemill_why_text" toName="text" perRegion="true" visibleWhen="choice-selected" whenTagName="label" whenChoiceValue="rulemill-never"><Choice value="evidence"/><Choice value="unused"/></Choices>
</View>
