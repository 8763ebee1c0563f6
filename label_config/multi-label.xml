<View>
  <Text name="text" value="$text"/>
  <Choices name="label" toName="text" choice="multiple" showInline="true">
    <Choice value="Refund" hint="Wants money back, or a return"/>
    <Choice value="Delivery" hint="A parcel is late, lost or left in the wrong place"/>
    <Choice value="Product quality" hint="An item is broken, faulty or badly made"/>
    <Choice value="Account" hint="Login, password or personal details"/>
    <Choice value="Praise" hint="Thanks and compliments"/>
  </Choices>
  <Style>.htx-highlight {background-color: #ffc40055 !important}</Style>
  <Choices name="rulemill_why_text" toName="text" perRegion="true" visibleWhen="choice-selected" whenTagName="label" whenChoiceValue="rulemill-never"><Choice value="evidence"/><Choice value="unused"/></Choices>
</View>
