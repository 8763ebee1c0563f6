<View>
  <Text name="title" value="$title"/>
  <View className="rm-verdict">
    <Choices name="verdict" toName="title" showInline="true" required="true">
      <Choice value="Accept" alias="accept" hotkey="a"/>
      <Choice value="Reject" alias="reject" hotkey="r"/>
    </Choices>
  </View>
</View>
